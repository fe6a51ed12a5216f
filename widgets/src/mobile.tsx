import { render } from "preact";
import "./shared/theme.css";
import "./shared/controls.css";
import { announceNeeds } from "./inbox/needs";
import { Phone } from "./phone/Phone";
import { connect, subscribe } from "./state/connection";
import { keepPlace } from "./state/route";
import { socketTransport } from "./state/socket-transport";

connect(socketTransport(subscribe));
keepPlace();
announceNeeds();
render(<Phone />, document.body);
