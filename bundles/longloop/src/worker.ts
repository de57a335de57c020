import '@longloop/verify/worker'
