import "./styles/theme.css";
import "./styles/base.css";
import "./styles/controls.css";

import { render } from "preact";
import { openSession } from "./api/session";
import { App } from "./shell/app";
import { revealControlsEverywhere } from "./text/controls";

revealControlsEverywhere();
await openSession();
render(<App />, document.body);
