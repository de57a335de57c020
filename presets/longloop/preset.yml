name: LongLoop
description: The standard coding agent, with Runs that have to prove they are done. Start one with /run.
