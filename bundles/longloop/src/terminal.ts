export { default } from '@longloop/controller/terminal'
