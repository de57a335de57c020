import type { Finding } from 'longloop/schema'

/** Of one stage. */
export const MAX_FINDINGS = 20

export const failure = (stage: Finding['stage'], subject: string, detail: string): Finding => ({
  stage,
  subject,
  status: 'fail',
  enforced: true,
  detail,
})
