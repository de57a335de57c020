import { cargo } from './cargo.ts'
import { go } from './go.ts'
import { jest } from './jest.ts'
import { maven } from './maven.ts'
import { mocha } from './mocha.ts'
import { nodeTest } from './node-test.ts'
import { pytest } from './pytest.ts'
import type { Runner } from './runner.ts'
import { unittest } from './unittest.ts'
import { vitest } from './vitest.ts'

/** A Node process is offered to these in order. */
export const RUNNERS: Runner[] = [vitest, nodeTest, mocha, jest, pytest, unittest, go, cargo, maven]
