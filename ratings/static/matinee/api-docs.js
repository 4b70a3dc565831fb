SwaggerUIBundle({
  url: document.querySelector("#schema").href,
  dom_id: "#swagger-ui",
  defaultModelsExpandDepth: -1,
  // Highlighting needs inline styles, which the content security policy forbids.
  syntaxHighlight: false,
});
