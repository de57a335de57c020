export { default } from '@longloop/prompt/plugin'
