import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

// Users' text must stay text, so nothing may hand a string to the HTML parser.
const markup = "/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/";

export default typescript.config(
  { ignores: ["generated/", "dist/"] },
  js.configs.recommended,
  {
    files: ["src/**"],
    extends: [typescript.configs.strict],
    rules: {
      eqeqeq: "error",
      "no-restricted-syntax": [
        "error",
        { selector: `:matches(Identifier, JSXIdentifier)[name=${markup}]`, message: "Build elements, not markup." },
      ],
    },
  },
  { files: ["scripts/**", "test/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
);
