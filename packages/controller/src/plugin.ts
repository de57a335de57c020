import { definePlugin } from 'longloop/dsh/plugin'

export default definePlugin({ name: 'longloop-controller', inject: ['longLoop'], apply() {} })
