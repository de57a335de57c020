import { useSignal } from '@preact/signals'
import type { BoardFields, BoardTask } from 'longloop/knowledge'
import { dotted, t } from '../locale/index.ts'
import { TASK_ICONS } from '../run/plan.tsx'
import { glance } from '../state/glance.ts'
import { show } from '../state/navigation.ts'
import { ask } from '../state/session.ts'
import { useView } from '../state/views.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form, type Values } from '../ui/form.tsx'
import { Icon } from '../ui/icon.tsx'
import { SubPage } from '../ui/layout.tsx'
import { Conflict } from './conflict.tsx'
import { KnowledgeList } from './list.tsx'

const STATUSES = Object.keys(TASK_ICONS) as BoardFields['status'][]
const PRIORITIES = ['0', '1', '2', '3'] as const

const factsOf = ({ id, status, priority, owner }: BoardTask) =>
  dotted(id, t(`task.${status}`), `P${priority}`, owner)

const fieldsFrom = (values: Values): BoardFields => ({
  title: values('title').trim(),
  status: values('status') as BoardFields['status'],
  priority: Number(values('priority')),
  owner: values('owner').trim() || null,
})

function TaskEditor({
  opened,
  tasks,
  close,
}: {
  opened?: BoardTask
  tasks?: BoardTask[]
  close: () => void
}) {
  const revision = useSignal(opened?.revision ?? '')
  const onDisk = tasks?.find(({ id }) => id === opened?.id)
  const title = opened ? t('editThing', { name: opened.id }) : t('tasks.new')
  function save(values: Values) {
    const fields = fieldsFrom(values)
    if (!opened || !onDisk) return ask('create-task', { fields }).then(close)
    return ask('edit-task', { id: opened.id, revision: revision.value, fields }).then(close)
  }
  return (
    <SubPage title={title} onBack={close}>
      {opened && onDisk?.revision !== revision.value && (
        <Conflict
          onDisk={onDisk && `${onDisk.title}\n${factsOf(onDisk)}`}
          onSeen={() => (revision.value = onDisk?.revision ?? '')}
        />
      )}
      <Form label={title} submit={t('save')} onSubmit={save} onCancel={close} takesFocus>
        <Field name="title" label={t('task.title')} initial={opened?.title} rows={2} required />
        <div class="ll-columns">
          <Field
            name="status"
            label={t('status')}
            initial={opened?.status}
            options={STATUSES.map((status) => [status, t(`task.${status}`)])}
          />
          <Field
            name="priority"
            label={t('task.priority')}
            initial={String(opened?.priority ?? 2)}
            options={PRIORITIES.map((level) => [level, t(`priority.${level}`)])}
          />
        </div>
        <Field name="owner" label={t('task.owner')} initial={opened?.owner ?? ''} />
      </Form>
    </SubPage>
  )
}

function TaskRow({ task }: { task: BoardTask }) {
  const start = () => show({ name: 'start', objective: task.title })
  return (
    <>
      <Icon name={TASK_ICONS[task.status]} tone="plain" />
      <span class="ll-stack ll-tight ll-grow">
        <span>{task.title}</span>
        <span class="ll-muted">{factsOf(task)}</span>
      </span>
      {task.status !== 'done' && glance.value.view?.canWork && (
        <Button icon="play" label={t('task.start', { name: task.title })} onClick={start} />
      )}
    </>
  )
}

export function TasksTab() {
  const remote = useView('tasks', {})
  return (
    <KnowledgeList
      kind="tasks"
      remote={remote}
      identify={({ id, title }) => ({ key: id, name: title })}
      row={(task) => <TaskRow task={task} />}
      editor={(opened, close) => <TaskEditor opened={opened} tasks={remote.view} close={close} />}
      move={(id, before) => ask('move-task', { id, before })}
      remove={({ id, revision }) => ask('remove-task', { id, revision })}
    />
  )
}
