SwaggerUIBundle({
  dom_id: "#reference",
  spec: JSON.parse(document.getElementById("schema").textContent),
  validatorUrl: null,
  defaultModelsExpandDepth: 0,
});
