import plugin from '@longloop/driver/plugin'
import { hostRow } from 'longloop/dsh/boot'

export default hostRow(plugin)
