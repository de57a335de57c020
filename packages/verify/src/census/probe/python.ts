import type { ProbeConfig } from './node.ts'
import { KEYS } from './seals.ts'

/** The file that raised a skip, leaving out the runner's own frames. Empty for any other exception. */
const SKIPPER = `
def skipper(error):
    files = [""]
    while error is not None and type(error).__name__ in ("Skipped", "XFailed", "SkipTest"):
        trace = error.__traceback__
        while trace:
            if not trace.tb_frame.f_globals.get("__name__", "").startswith(("_pytest", "pluggy", "unittest")):
                files.append(os.path.abspath(trace.tb_frame.f_code.co_filename))
            trace = trace.tb_next
        error = error.__context__
    return files[-1]
`

/** Runs the sitecustomize that ours hid, if there is one. */
const GIVE_WAY = `
here = os.path.dirname(__file__)
sys.path[:] = [entry for entry in sys.path if entry != here]
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
`

/**
 * A `sitecustomize` module: the Python side of the probe. Hooks get `after_import(name)`, a decorator, `skipper(error)`,
 * `keep_going` and `open_report()`, which returns None if this process already has a report.
 */
export function siteSource(config: ProbeConfig, hooks: string[]): string {
  // Code that has no file does not count against the project's test coverage.
  return `exec(compile(${JSON.stringify(probeSource(config, hooks))}, "<longloop>", "exec"))\n`
}

const probeSource = (config: ProbeConfig, hooks: string[]) => String.raw`
import os, sys
${SKIPPER}
def install():
    import atexit

    waiting, opened, keep_going = {}, [], ${config.keepGoing ? 'True' : 'False'}

    class Finder:
        def find_spec(self, name, path=None, target=None):
            hook = waiting.pop(name, None)
            if hook is None:
                return None
            import importlib.util
            try:
                spec = importlib.util.find_spec(name)
            finally:
                waiting[name] = hook
            if spec is None or spec.loader is None:
                return spec
            run = spec.loader.exec_module
            def exec_module(module):
                run(module)
                if module.__name__ == name and waiting.pop(name, None):
                    hook(module)
            spec.loader.exec_module = exec_module
            return spec

    def after_import(name):
        def register(hook):
            if name in sys.modules:
                hook(sys.modules[name])
            else:
                waiting[name] = hook
        return register

    def open_report():
        if opened:
            return None
        opened.append(True)
        import hmac, json
        config = json.loads(${JSON.stringify(JSON.stringify(config))})
        for name, (piece, separator) in config["added"].items():
            rest = os.environ.pop(name, "").replace(piece + separator, "").replace(separator + piece, "").replace(piece, "")
            if rest:
                os.environ[name] = rest
        for _ in range(1000):
            slot = int.from_bytes(os.urandom(4), "big") % ${KEYS.count}
            try:
                report = open(os.path.join(config["folder"], "reports", str(slot)), "xb", 0)
                break
            except OSError:
                pass
        else:
            return None
        with open(os.path.join(config["folder"], "keys"), "r+b", 0) as keys:
            keys.seek(slot * ${KEYS.bytes})
            signature = hmac.new(keys.read(${KEYS.bytes}), digestmod="sha256")
            keys.seek(slot * ${KEYS.bytes})
            keys.write(bytes(${KEYS.bytes}))
        encode, getpid, owner = json.JSONEncoder().encode, os.getpid, os.getpid()

        # A child that a test forks inherits the report, and must leave it alone.
        def add(**line):
            if getpid() == owner:
                data = (encode(line) + "\n").encode()
                signature.update(data)
                report.write(data)

        @atexit.register
        def seal():
            if getpid() == owner:
                report.write(signature.hexdigest().encode() + b"\n")
            report.close()

        return add

    sys.meta_path.insert(0, Finder())
${hooks.map((hook) => hook.replace(/^(?=.)/gm, '    ')).join('\n')}

install()
${GIVE_WAY}`
