import { getById, promptForPin } from "./forms.js";

const requestId = new URLSearchParams(location.search).get("request");
const description = await callWorker("describeApproval", { requestId });
getById("request").textContent = description ?? "This request has expired.";
if (description) {
  await promptForPin(getById("unlock"), () => callWorker("confirmApproval", { requestId }));
  close();
}
