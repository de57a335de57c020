import plugin from '@longloop/verify/plugin'
import { hostRow } from 'longloop/dsh/boot'

export default hostRow(plugin)
