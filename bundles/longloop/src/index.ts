import { warnIfOff } from 'longloop/dsh/boot'
import { definePlugin } from 'longloop/dsh/plugin'
import { installPreset } from 'longloop/dsh/preset'
import metadata from '../../../presets/longloop/preset.yml'
import rows from '../../../presets/longloop/rows.yml'

/** The row that bears the package's own name, which is also how the host finds the browser module. */
export default definePlugin({
  name: 'longloop-bundle',
  inject: [],
  apply(ctx) {
    installPreset(ctx, { metadata, rows, standIn: new URL('./stand-in.js', import.meta.url) })
    warnIfOff(ctx)
  },
})
