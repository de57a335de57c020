import type { Runner } from './runner.ts'

/** Registers a plugin directly. Naming one with `-p` would break the check wherever it could not be imported. */
const inPython = `
@after_import("_pytest.config")
def watch_pytest(module):
    class Census:
        def __init__(self, add, config):
            self.add, self.config, self.outcomes, self.skippers, self.finished = add, config, {}, {}, 0
            self.failed = False

        def record(self, report, outcome, suffix=""):
            path, bracket, parameters = report.nodeid.partition("::")[2].partition("[")
            names = path.split("::")
            file = os.path.join(str(getattr(self.config, "rootpath", None) or self.config.rootdir), report.nodeid.partition("::")[0])
            line = dict(file=file, suite=names[:-1], name=names[-1] + bracket + parameters + suffix, outcome=outcome)
            if outcome == "skipped":
                by = self.skippers.pop(report.nodeid, None) or isinstance(report.longrepr, tuple) and report.longrepr[0]
                line["by"] = os.path.abspath(str(by)) if by else ""
            self.failed = self.failed or outcome in ("failed", "error")
            self.add(**line)

        @module.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(self, item, call):
            errors = [each.value for each in [call.excinfo, *(getattr(item, "_excinfo", None) or [])] if each]
            for error in errors:
                self.skippers[item.nodeid] = skipper(error)
            yield

        def pytest_collectreport(self, report):
            if not report.passed:
                self.record(report, "error" if report.failed else "skipped", "(whole file)")

        def pytest_runtest_logreport(self, report):
            if report.skipped and hasattr(report, "context"):
                return self.record(report, "skipped", " (subtest)")
            rank = lambda each: ["passed", "skipped", "failed"].index(each.outcome)
            if report.outcome not in ("passed", "skipped", "failed"):
                self.outcomes.pop(report.nodeid, None)
            elif report.when == "call" or not report.passed:
                self.outcomes[report.nodeid] = max(self.outcomes.get(report.nodeid, report), report, key=rank)
            if report.when == "teardown" and report.nodeid in self.outcomes:
                worst = self.outcomes.pop(report.nodeid)
                self.finished += 1
                self.record(worst, worst.outcome)

        def pytest_sessionfinish(self, session, exitstatus):
            for report in self.outcomes.values():
                self.record(report, report.outcome)
            unrun = self.finished + len(self.outcomes) < session.testscollected and not self.config.option.collectonly
            if unrun or exitstatus in (2, 3):
                self.add(gap="pytest stopped before it had run every test, as it does with -x or when a file cannot load.")
            elif keep_going and self.failed and session.exitstatus == 1:
                session.exitstatus = 0

    get_config, reports = module.get_config, []
    def get_config_with_census(*args, **options):
        add = open_report()
        config = get_config(*args, **options)
        if add:
            add(runner="pytest")
            reports.append(add)
            config.pluginmanager.register(Census(add, config))
        return config
    module.get_config = get_config_with_census

    # A conftest.py that cannot load ends pytest before any plugin hears of it.
    prepare = module._prepareconfig
    def prepare_with_census(*args, **options):
        nested = bool(reports)
        try:
            return prepare(*args, **options)
        except module.ConftestImportFailure:
            for add in [] if nested else reports:
                add(file="", suite=[], name="", outcome="error")
                add(gap="pytest could not load a conftest.py.")
            raise
    module._prepareconfig = prepare_with_census
`

export const pytest: Runner = {
  invokedBy: /\b(pytest|py\.test)\b/,
  inPython,
}
