"""One package for each kind of task. `reconbench.registry` says what such a package holds."""
