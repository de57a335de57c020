import { hostRow } from 'longloop/dsh/boot'
import plugin from 'longloop/plugin'

export default hostRow(plugin)
