import { tmpdir } from 'node:os'
import { columns, type Reply } from '@longloop/command'
import { probeBubblewrap } from '@longloop/verify/room'
import { spawnSync } from 'cross-spawn'
import type { Feature } from 'longloop/dsh/features'
import { installedPreset, profilesWithBundle, TERMINAL_PROFILE } from 'longloop/dsh/profile'
import { isWithin } from 'longloop/paths'
import { canonical, type Store } from 'longloop/store'
import { failureOf } from 'longloop/util'
import type { TerminalScene } from './drive.ts'
import type { TerminalRuns } from './runs.ts'

interface Finding {
  subject: string
  /** A `problem` keeps Runs from working. */
  status: 'ok' | 'warning' | 'problem'
  detail: string
  fix?: string
}

const findingsAbout = (subject: string) => ({
  ok: (detail: string): Finding => ({ subject, status: 'ok', detail }),
  warning: (detail: string, fix: string): Finding => ({ subject, status: 'warning', detail, fix }),
  problem: (detail: string, fix: string): Finding => ({ subject, status: 'problem', detail, fix }),
})

function featureFindings(features: Feature[]): Finding[] {
  const { ok, warning, problem } = findingsAbout('Features')
  const present = features.filter((feature) => feature.present).map(({ service }) => service)
  const missing = features
    .filter((feature) => !feature.present)
    .map(({ service, usedFor, essential }) =>
      (essential ? problem : warning)(
        `The host has no ${service} service, which is needed for ${usedFor}.`,
        'Enable its row again in your cordis.patch.yml, or use a DSH release that has it.',
      ),
    )
  return [ok(present.join(', ')), ...missing]
}

async function examineHost(runs: TerminalRuns): Promise<{ findings: Finding[]; features: Feature[] }> {
  const { ok, problem } = findingsAbout('Host')
  const version = spawnSync('dsh', ['--version'], { encoding: 'utf8', cwd: tmpdir(), timeout: 60_000 })
  const install = "Install DeepSeek Harness as LongLoop's README shows, with the versions that it pins."
  if (version.error) return { findings: [problem('There is no dsh on PATH.', install)], features: [] }
  const name = `dsh ${version.stdout.trim()}`
  const patches = `Check cordis.patch.yml in ${runs.store.home} and in its profiles/${TERMINAL_PROFILE}.`
  try {
    const { model, features, started } = await (await runs.host()).call('describe', {})
    const host = started
      ? ok(`${name} starts LongLoop, with the model ${model}.`)
      : problem(`${name} boots, but LongLoop does not start on it.`, patches)
    return { findings: [host, ...featureFindings(features)], features }
  } catch (error) {
    const fix = `${patches} If they are sound: ${install}`
    return { findings: [problem(`${name}: ${failureOf(error).message}`, fix)], features: [] }
  }
}

async function examineIsolation(features: Feature[], workspace: string): Promise<Finding> {
  const { ok, warning, problem } = findingsAbout('Isolation')
  const probe = await probeBubblewrap(workspace)
  if (probe.usable) return ok(`Checks run under bubblewrap${probe.overlay ? ', with overlays' : ''}.`)
  return features.some(({ service, present }) => service === 'sandbox' && present)
    ? warning(`Checks run in the portable room, which is weaker: ${probe.why}.`, probe.fix)
    : problem(`Checks have no sandbox to run in: ${probe.why}.`, probe.fix)
}

function examineHome({ home }: Store, workspace: string): Finding {
  const { ok, warning } = findingsAbout('Records')
  const exposed = [workspace, tmpdir()].find((folder) => isWithin(canonical(folder), canonical(home)))
  return exposed
    ? warning(
        `${home} is inside ${exposed}, where the agent can write.`,
        'Set DSH_HOME to a folder outside it.',
      )
    : ok(`Kept under ${home}.`)
}

function examinePreset({ home }: Store): Finding {
  const { ok, warning } = findingsAbout('Preset')
  const profiles = profilesWithBundle(home)
  const preset = installedPreset(home)
  if (profiles.length === 0)
    return warning(
      'No DSH profile has the bundle, so only the terminal command has LongLoop.',
      'For /run and the console: dsh plugin --profile web add PATH/TO/dsh-longloop.tgz',
    )
  if (!preset)
    return warning('It has not been written yet.', `Start the host once: dsh --profile ${profiles[0]}`)
  if (preset.missingRows.length === 0) return ok(`Installed for ${profiles.join(', ')}.`)
  return warning(
    `${preset.path} lacks LongLoop's ${preset.missingRows.join(' and ')} row.`,
    'Delete the file, and restart the host to have it written anew.',
  )
}

/** There are no stale locks to look for: the kernel frees a Run's lock when its process ends. */
function examineRuns(store: Store, here: string): Finding[] {
  const { ok, warning, problem } = findingsAbout('Runs')
  const elsewhere = store.tenancies().filter(({ workspace }) => workspace !== here)
  const keys = [
    ...store.ids(here).map((id) => ({ workspace: here, id })),
    ...elsewhere.map(({ workspace, current }) => ({ workspace, id: current })),
  ]
  const findings = keys.flatMap(({ workspace, id }) => {
    try {
      if (store.find(workspace, id)?.state !== 'suspended') return []
      return [
        warning(
          `${id} is suspended, and holds ${workspace}.`,
          'There, run longloop resume or longloop stop.',
        ),
      ]
    } catch (error) {
      const fix = `Put back a sound copy, such as its ledger in ${workspace}/.longloop, or move its folder away.`
      return [(workspace === here ? problem : warning)(failureOf(error).message, fix)]
    }
  })
  return findings.length > 0 ? findings : [ok('None is suspended or damaged.')]
}

export async function doctor({ runs, caller: { workspace } }: TerminalScene): Promise<Reply> {
  const host = await examineHost(runs)
  const findings = [
    findingsAbout('Node').ok(`${process.versions.node} on ${process.platform}.`),
    ...host.findings,
    await examineIsolation(host.features, workspace),
    examinePreset(runs.store),
    examineHome(runs.store, workspace),
    ...examineRuns(runs.store, workspace),
  ]
  const rows = findings.flatMap(({ status, subject, detail, fix }) =>
    [...detail.split('\n'), ...(fix ? [`Fix: ${fix}`] : [])].map((line, at) =>
      at === 0 ? [status, subject, line] : ['', '', line],
    ),
  )
  const healthy = findings.every(({ status }) => status !== 'problem')
  return { text: columns(rows).join('\n'), json: { healthy, findings }, negative: !healthy }
}
