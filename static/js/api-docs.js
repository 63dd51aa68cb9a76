// Swagger UI on this server's own schema. Requests go out under the reader's session.
const domNode = document.getElementById("operations");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = domNode.dataset.csrf;
    return request;
  },
});
