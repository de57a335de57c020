import plugin from '@longloop/controller/plugin'
import { hostRow } from 'longloop/dsh/boot'

export default hostRow(plugin)
