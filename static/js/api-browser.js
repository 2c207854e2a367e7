const root = document.getElementById("api");

window.SwaggerUIBundle({
  url: root.dataset.schema,
  domNode: root,
  validatorUrl: null, // the default sends the schema's address to an online validator
  defaultModelsExpandDepth: -1,
  docExpansion: "none", // some 180 operations: start from their groups
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = root.dataset.csrf;
    return request;
  },
});
