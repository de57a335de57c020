# LongLoop's rows. Each is off where the bundle is not installed, so that sessions outlive its removal.
- { id: longloop-prompt, name: dsh-longloop/prompt, disabled: !!js "!ctx.get('longLoop')" }
- { id: longloop-tool, name: dsh-longloop/tool, disabled: !!js "!ctx.get('longLoop')" }
- { id: longloop-command, name: dsh-longloop/command, disabled: !!js "!ctx.get('longLoop')" }
