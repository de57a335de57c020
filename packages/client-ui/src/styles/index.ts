import base from './base.css'
import frame from './frame.css'
import run from './run.css'

export function addStyles(): () => void {
  const style = Object.assign(document.createElement('style'), { textContent: base + frame + run })
  document.head.append(style)
  return () => style.remove()
}
