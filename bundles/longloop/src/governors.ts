import plugin from '@longloop/governors/plugin'
import { hostRow } from 'longloop/dsh/boot'

export default hostRow(plugin)
