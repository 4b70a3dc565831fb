import { getById } from "./forms.js";
import { buildSearchBox } from "./search-box.js";

getById("search").append(buildSearchBox(new URLSearchParams(location.search).get("q") ?? ""));
