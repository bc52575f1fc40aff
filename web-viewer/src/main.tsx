import { render } from "preact";
import "./style/main.css";

render(<h1>isqs</h1>, document.getElementById("viewer") ?? document.body);
