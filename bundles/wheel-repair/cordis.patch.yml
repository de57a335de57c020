# The row is mounted by the repair instead, since Node remembers an import that has failed.
- { id: workspace-controller, disabled: true }
- insert:
    - { id: wheel-repair, name: dsh-wheel-repair }
