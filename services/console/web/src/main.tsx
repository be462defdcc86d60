import "./styles/theme.css";
import "./styles/base.css";
import "./styles/controls.css";

import { render } from "preact";
import { redeemLink } from "./api/session";
import { App } from "./shell/app";
import { revealControlsEverywhere } from "./text/controls";

revealControlsEverywhere();
await redeemLink();
render(<App />, document.body);
