SwaggerUIBundle({
  dom_id: "#reference",
  spec: JSON.parse(document.getElementById("schema").textContent),
  // Its headings go from the first level to the third.
  onComplete: () => document.querySelectorAll("h3.opblock-tag").forEach((heading) => (heading.ariaLevel = 2)),
  validatorUrl: null,
  defaultModelsExpandDepth: 0,
});
