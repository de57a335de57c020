import { useSignal } from '@preact/signals'
import type { ShelfName } from 'longloop/console'
import type { ShelfItem } from 'longloop/knowledge'
import { t } from '../locale/index.ts'
import { ask } from '../state/session.ts'
import { useAnswer, useView } from '../state/views.ts'
import { Field, Form, type Values } from '../ui/form.tsx'
import { SubPage } from '../ui/layout.tsx'
import { Loaded } from '../ui/notice.tsx'
import { Conflict } from './conflict.tsx'
import { KnowledgeList } from './list.tsx'

interface ItemProps {
  shelf: ShelfName
  name: string
}

const useItem = ({ shelf, name }: ItemProps) => useAnswer(() => ask('read-item', { shelf, name }))

function NewItem({ shelf, close }: { shelf: ShelfName; close: () => void }) {
  function create(values: Values) {
    const [name, text] = [values('name').trim(), values('text')]
    if (shelf === 'memory')
      return ask('create-item', { shelf, name: name.replace(/\.md$/, ''), text }).then(close)
    return ask('create-skill', { name, description: values('description'), body: text }).then(close)
  }
  return (
    <SubPage title={t(`${shelf}.new`)} onBack={close}>
      <Form label={t(`${shelf}.new`)} submit={t('save')} onSubmit={create} onCancel={close} takesFocus>
        <Field name="name" label={t('item.name')} placeholder="release-checklist" required />
        {shelf === 'skills' && <Field name="description" label={t('item.description')} rows={2} required />}
        <Field name="text" label={t('item.text')} rows={10} code />
      </Form>
    </SubPage>
  )
}

function ItemConflict({ onSeen, ...item }: ItemProps & { onSeen: (revision: string) => void }) {
  return (
    <Loaded remote={useItem(item)}>
      {({ text, revision }) => <Conflict onDisk={text} onSeen={() => onSeen(revision)} />}
    </Loaded>
  )
}

function ItemEditor({ onDisk, close, ...item }: ItemProps & { onDisk?: ShelfItem; close: () => void }) {
  const { shelf, name } = item
  const seen = useSignal<string>()
  const title = t('editThing', { name })
  return (
    <SubPage title={title} onBack={close}>
      <Loaded remote={useItem(item)}>
        {(opened) => {
          const revision = seen.value ?? opened.revision
          const save = (values: Values) => {
            const version = { shelf, name, text: values('text') }
            return (onDisk ? ask('edit-item', { ...version, revision }) : ask('create-item', version)).then(
              close,
            )
          }
          return (
            <>
              {!onDisk && <Conflict />}
              {onDisk && onDisk.revision !== revision && (
                <ItemConflict key={onDisk.revision} {...item} onSeen={(newer) => (seen.value = newer)} />
              )}
              <Form label={title} submit={t('save')} onSubmit={save} onCancel={close} takesFocus>
                <Field name="text" label={t('item.text')} initial={opened.text} rows={14} code />
              </Form>
            </>
          )
        }}
      </Loaded>
    </SubPage>
  )
}

const ItemRow = ({ name, summary, problem }: ShelfItem) => (
  <span class="ll-stack ll-tight ll-grow">
    <span>{name}</span>
    {problem ? (
      <span class="ll-muted" data-tone="bad">
        {problem}
      </span>
    ) : (
      <span class="ll-muted">{summary}</span>
    )}
  </span>
)

function ShelfTab({ shelf }: { shelf: ShelfName }) {
  const remote = useView('shelf', { shelf })
  function editor(opened: ShelfItem | undefined, close: () => void) {
    if (!opened) return <NewItem shelf={shelf} close={close} />
    const onDisk = remote.view?.find(({ name }) => name === opened.name)
    return <ItemEditor shelf={shelf} name={opened.name} onDisk={onDisk} close={close} />
  }
  async function remove({ name, revision, problem }: ShelfItem) {
    if (revision === undefined) throw new Error(problem)
    return ask('remove-item', { shelf, name, revision })
  }
  return (
    <KnowledgeList
      kind={shelf}
      remote={remote}
      identify={({ name }) => ({ key: name, name })}
      row={(item) => <ItemRow {...item} />}
      editor={editor}
      move={(name, before) => ask('move-item', { shelf, name, before })}
      remove={remove}
    />
  )
}

export const MemoryTab = () => <ShelfTab shelf="memory" />
export const SkillsTab = () => <ShelfTab shelf="skills" />
