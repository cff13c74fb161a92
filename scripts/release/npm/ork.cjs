#!/usr/bin/env node
// The `ork` command of the npm package that a release ships.
"use strict";
const { runtimeFlags } = require("../package.json").ork;

require("./launcher.cjs").launch(require.resolve("../dist/main.js"), runtimeFlags);
