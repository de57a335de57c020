const RING = 'M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0'

/** Each state has a shape of its own, so that colour is never the only signal. */
const PATHS = {
  pass: `${RING}M5.4 8.2l1.8 1.8 3.4-3.7`,
  fail: `${RING}M6 6l4 4M10 6l-4 4`,
  open: RING,
  half: `${RING}M8 2v12M8 5.5l3-2.4M8 9l5.2-4M8 12.4l5.9-4.7`,
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  pause: `${RING}M6.5 6v4M9.5 6v4`,
  stop: `${RING}M6.2 6.2h3.6v3.6H6.2z`,
  info: `${RING}M8 7.5V11M8 5v.1`,
  warn: 'M8 2.2l6.3 11.1H1.7zM8 6.6v3M8 11.4v.1',
  spin: 'M14 8a6 6 0 1 1-6-6',
  loop: 'M13.4 6.6A5.6 5.6 0 0 0 3 5.4M2.6 9.4A5.6 5.6 0 0 0 13 10.6M2.6 2.6v3h3M13.4 13.4v-3h-3',
  model: 'M8 2l1.6 4.4L14 8l-4.4 1.6L8 14l-1.6-4.4L2 8l4.4-1.6z',
  person: 'M10.6 5.2a2.6 2.6 0 1 1-5.2 0 2.6 2.6 0 0 1 5.2 0M3 13.6c.5-2.3 2.5-3.4 5-3.4s4.5 1.1 5 3.4',
  edit: 'M2.8 13.2l.6-3L10.6 3l2.4 2.4-7.2 7.2zM9.2 4.4l2.4 2.4',
  tick: 'M3.5 8.5l3 3 6-6.5',
  trash: 'M3 4.5h10M6.5 4.5V3h3v1.5M4.3 4.5l.5 8.5h6.4l.5-8.5',
  close: 'M4 4l8 8M12 4l-8 8',
  plus: 'M8 3.5v9M3.5 8h9',
  play: 'M5 3.2v9.6L12.5 8z',
  up: 'M8 12.5v-9M4.5 7L8 3.5 11.5 7',
  down: 'M8 3.5v9M4.5 9L8 12.5 11.5 9',
  back: 'M10 3.5L5.5 8l4.5 4.5',
  next: 'M6 3.5L10.5 8 6 12.5',
  bell: 'M3.2 11.5h9.6l-1.1-1.7V6.7a3.7 3.7 0 0 0-7.4 0v3.1zM6.7 13.6h2.6',
}
export type IconName = keyof typeof PATHS

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain'

export function Icon({ name, tone }: { name: IconName; tone?: Tone }) {
  return (
    <svg class="ll-icon" data-icon={name} data-tone={tone} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}
