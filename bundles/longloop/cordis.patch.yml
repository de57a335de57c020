# Only inserts: the ids of the host's own rows change from release to release.
- insert:
    - { id: longloop, name: dsh-longloop/core }
    - { id: longloop-governors, name: dsh-longloop/governors }
    - { id: longloop-client, name: dsh-longloop }
