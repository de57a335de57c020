export { default } from 'longloop/plugin'
