// Swagger UI's headings skip the second level.
new MutationObserver(() => {
  for (const heading of document.querySelectorAll("h3.opblock-tag, .models > h4")) heading.ariaLevel = 2;
}).observe(document.getElementById("reference"), { childList: true, subtree: true });

SwaggerUIBundle({
  dom_id: "#reference",
  spec: JSON.parse(document.getElementById("schema").textContent),
  validatorUrl: null,
  defaultModelsExpandDepth: 0,
});
