export interface Language {
  extensions: RegExp
  /** Matches each comment and each string, so that neither is taken for code. */
  text: RegExp
  /** Statements that mark code as unwritten, whatever message follows. */
  marker?: RegExp
  /** Statements that do so if their message says it. */
  failure: RegExp
}

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'g')

const COMMENT = /\/\/.*|\/\*[^]*?(?:\*\/|$)/
// A closing quote is optional and a regex literal is short, so that no input makes these backtrack for long.
const QUOTED = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?/
const CHARACTER = /'(?:\\.[^'\n]{0,8}|[^'\\\n])'/
const REGEX_LITERAL = /(?<=[(,=:[!&|?] ?|return )\/(?:\\.|\[(?:\\.|[^\]\\\n]){0,100}\]|[^/\\\n[]){1,200}\//

export const LANGUAGES: Language[] = [
  {
    extensions: /\.[cm]?[jt]sx?$/,
    text: anyOf(COMMENT, QUOTED, /`[^`\\]*(?:\\[^][^`\\]*)*`?/, REGEX_LITERAL),
    marker: /\bthrow\s+(?:new\s+)?(?:NotImplemented|Unimplemented)\w*/g,
    failure: /\b(?:throw|Promise\.reject\()\s*(?:(?:new\s+)?\w*Error\b|(?=['"`]))/g,
  },
  {
    extensions: /\.py$/,
    text: anyOf(/#.*/, /"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''/, QUOTED),
    marker: /\braise\s+NotImplemented(?:Error)?\b/g,
    failure: /\braise\s+(?:Exception|RuntimeError|ValueError|AssertionError)\b/g,
  },
  {
    extensions: /\.go$/,
    text: anyOf(COMMENT, QUOTED, /`[^`]*`/),
    failure: /\b(?:panic|return\b[^\n(]{0,80}?\b(?:errors\.New|fmt\.Errorf))(?=\()/g,
  },
  {
    extensions: /\.rs$/,
    text: anyOf(COMMENT, /\br(?<hashes>#*)"[^]*?"\k<hashes>/, CHARACTER, /"[^"\\]*(?:\\[^][^"\\]*)*"?/),
    marker: /\b(?:todo|unimplemented)!/g,
    failure: /\bpanic!/g,
  },
  {
    extensions: /\.(java|kt)$/,
    text: anyOf(COMMENT, /"""[^]*?"""/, QUOTED),
    marker: /\bthrow\s+(?:new\s+)?NotImplemented\w*|\bTODO(?=\()/g,
    failure: /\bthrow\s+(?:new\s+)?\w*(?:Exception|Error)\b/g,
  },
]
