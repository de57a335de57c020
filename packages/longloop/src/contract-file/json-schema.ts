import { z } from 'zod'
import { ContractRequest } from '../schema/index.ts'

/** What a contract file may hold, for editors. Draft 7 is the one that they all read. */
export const contractJsonSchema = () => ({
  ...z.toJSONSchema(ContractRequest, { io: 'input', target: 'draft-7' }),
  title: 'LongLoop contract',
})
