import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

const markup = "Text from agents must stay text, so nothing here writes HTML.";

export default typescript.config({
  files: ["**/*.ts", "**/*.tsx"],
  extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  plugins: { hooks },
  rules: {
    eqeqeq: "error",
    "hooks/rules-of-hooks": "error",
    "hooks/exhaustive-deps": ["error", { additionalHooks: "useFeed" }],
    "no-restricted-syntax": [
      "error",
      { selector: "JSXAttribute[name.name=/innerHTML/i]", message: markup },
      { selector: "Identifier[name=/(inner|outer|Adjacent)HTML$/]", message: markup },
    ],
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    // So a new kind of event fails the lint until the timeline can tell of it.
    "@typescript-eslint/switch-exhaustiveness-check": [
      "error",
      { considerDefaultExhaustiveForUnions: true },
    ],
  },
});
