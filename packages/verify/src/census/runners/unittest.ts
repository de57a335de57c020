import type { Runner } from './runner.ts'

/** Listens to the result of the outermost `TextTestRunner`, which Django's and most hand-written runners use too. */
const inPython = `
state = dict(add=None, running=False, ran=False)

def report(file=""):
    def failed_to_load():
        if hasattr(sys, "last_value") and not state["ran"]:
            add(runner="unittest")
            add(file=file, suite=[], name="", outcome="error")
    add = state["add"] or open_report()
    if add and not state["add"]:
        state["add"] = add
        atexit.register(failed_to_load)
    return add

# A file that runs itself imports the code under test before it reaches unittest.main().
script = os.path.abspath(getattr(sys, "argv", [""])[0])
if script.endswith(".py") and os.path.isfile(script):
    with open(script, "rb") as source:
        if b"unittest.main(" in source.read():
            report(script)

@after_import("unittest")
def watch_unittest(unittest):
    def file_of(name):
        module = sys.modules.get(name)
        if getattr(module, "__file__", None):
            return os.path.abspath(module.__file__)
        paths = (os.path.join(folder, *name.split(".")) + ".py" for folder in sys.path)
        return next((os.path.abspath(path) for path in paths if os.path.isfile(path)), "")

    def identify(test, outcome):
        kind = type(test)
        if kind.__module__ == "unittest.loader":
            return dict(file=file_of(test._testMethodName), suite=[], name="(whole file)", outcome=outcome.replace("failed", "error"))
        if not isinstance(test, unittest.TestCase):
            step, _, owner = str(test).rstrip(")").partition(" (")
            module, suite = (owner, []) if step.endswith("Module") else (owner.rpartition(".")[0], [owner.rpartition(".")[2]])
            return dict(file=file_of(module), suite=suite, name=step, outcome=outcome.replace("failed", "error"))
        if hasattr(test, "test_case"):
            line = identify(test.test_case, outcome)
            return dict(line, name=line["name"] + " (subtest)")
        if kind.__module__ in ("doctest", "unittest.case"):
            return dict(file="", suite=[], name=test.id(), outcome=outcome)
        return dict(file=file_of(kind.__module__), suite=[kind.__name__], name=test._testMethodName, outcome=outcome)

    def listen(result, add):
        reported = []
        def after(method, step):
            original = getattr(result, method)
            def both(test, *args):
                step(test, *args)
                return original(test, *args)
            setattr(result, method, both)
        def record(outcome):
            def step(test, *_):
                reported.append(outcome)
                add(**identify(test, outcome), by=skipper(sys.exc_info()[1]))
            return step
        after("addSuccess", record("passed"))
        for method in ("addFailure", "addError", "addUnexpectedSuccess"):
            after(method, record("failed"))
        for method in ("addSkip", "addExpectedFailure"):
            after(method, record("skipped"))
        after("startTest", lambda test: reported.clear())
        after("addSubTest", lambda test, subtest, error: error and "failed" not in reported and record("failed")(test))
        return result

    parse = unittest.TestProgram.parseArgs
    def parse_with_census(self, argv):
        if not state["running"]:
            report()
        return parse(self, argv)
    unittest.TestProgram.parseArgs = parse_with_census

    run = unittest.TextTestRunner.run
    def run_with_census(self, tests):
        add = not state["running"] and report()
        if not add:
            return run(self, tests)
        make, result = self._makeResult, None
        self._makeResult = lambda: listen(make(), add)
        add(runner="unittest")
        state.update(running=True, ran=True)
        try:
            result = run(self, tests)
            return result
        finally:
            state["running"] = False
            del self._makeResult
            if result is None or result.shouldStop:
                add(gap="unittest stopped before it had run every test, as it does with --failfast.")
            elif keep_going:
                result.failures, result.errors, result.unexpectedSuccesses = [], [], []
    unittest.TextTestRunner.run = run_with_census
`

export const unittest: Runner = {
  invokedBy: /\bunittest\b|\bmanage\.py test\b|\bpython[\d.]*\s+\S*test\S*\.py\b/,
  inPython,
}
