import { useSignal } from '@preact/signals'
import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { t } from '../locale/index.ts'
import { useAction } from '../state/action.ts'
import type { Remote } from '../state/poll.ts'
import { Button, CarefulButton } from '../ui/button.tsx'
import { Empty, Loaded, Problem } from '../ui/notice.tsx'

interface ListProps<Item> {
  kind: 'tasks' | 'memory' | 'skills'
  remote: Remote<Item[]>
  identify: (item: Item) => { key: string; name: string }
  row: (item: Item) => ComponentChildren
  /** `opened` is the item as it was when editing began, and is absent for a new one. */
  editor: (opened: Item | undefined, close: () => void) => ComponentChildren
  move: (key: string, before: string | undefined) => Promise<unknown>
  remove: (item: Item) => Promise<unknown>
}

function Rows<Item>(props: ListProps<Item> & { items: Item[]; onEdit: (item: Item) => void }) {
  const { items, identify } = props
  const action = useAction()
  const keys = items.map((item) => identify(item).key)
  // A browser drops the focus of an element that is moved.
  const focused = document.activeElement
  useLayoutEffect(() => {
    if (document.activeElement === document.body && focused instanceof HTMLElement) focused.focus()
  }, [keys.join()])
  return (
    <>
      <Problem error={action.error} />
      <ul class="ll-list">
        {items.map((item, index) => {
          const { key, name } = identify(item)
          const moveBefore = (target: number) => () => action.attempt(() => props.move(key, keys[target]))
          return (
            <li key={key} class="ll-item">
              <div class="ll-item-text ll-row ll-top">{props.row(item)}</div>
              <div class="ll-item-tools">
                <Button
                  icon="up"
                  label={t('moveUp', { name })}
                  inactive={index === 0}
                  onClick={moveBefore(index - 1)}
                />
                <Button
                  icon="down"
                  label={t('moveDown', { name })}
                  inactive={index === items.length - 1}
                  onClick={moveBefore(index + 2)}
                />
                <Button icon="edit" label={t('editThing', { name })} onClick={() => props.onEdit(item)} />
                <CarefulButton
                  icon="trash"
                  label={t('deleteThing', { name })}
                  question={t('deleteQuestion')}
                  yes={t('delete')}
                  inactive={action.busy}
                  onClick={() => action.attempt(() => props.remove(item))}
                />
              </div>
            </li>
          )
        })}
      </ul>
    </>
  )
}

/** A list that is kept in files, with an editor in its place while one item is being changed. */
export function KnowledgeList<Item>(props: ListProps<Item>) {
  const { kind, remote } = props
  const editing = useSignal<{ item?: Item }>()
  const header = useRef<HTMLDivElement>(null)
  const close = () => {
    editing.value = undefined
    requestAnimationFrame(() => header.current?.querySelector('button')?.focus())
  }
  if (editing.value) return <>{props.editor(editing.value.item, close)}</>
  return (
    <>
      <div ref={header} class="ll-row">
        <p class="ll-muted ll-grow">{t(`${kind}.about`)}</p>
        <Button icon="plus" onClick={() => (editing.value = {})}>
          {t(`${kind}.new`)}
        </Button>
      </div>
      <Loaded remote={remote.error ? { error: remote.error } : remote}>
        {(items) =>
          items.length === 0 ? (
            <Empty title={t(`${kind}.empty`)} hint={t(`${kind}.hint`)} />
          ) : (
            <Rows {...props} items={items} onEdit={(item) => (editing.value = { item })} />
          )
        }
      </Loaded>
    </>
  )
}
