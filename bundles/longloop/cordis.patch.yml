# Only inserts: the ids of the host's own rows change from release to release.
- insert:
    - { id: longloop, name: dsh-longloop/core }
    - { id: longloop-governors, name: dsh-longloop/governors }
    - { id: longloop-verify, name: dsh-longloop/verify }
    - { id: longloop-driver, name: dsh-longloop/driver }
    - { id: longloop-controller, name: dsh-longloop/controller }
    - { id: longloop-client, name: dsh-longloop }
