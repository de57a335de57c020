export { default } from '@longloop/driver/plugin'
