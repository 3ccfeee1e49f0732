import js from '@eslint/js';
import globals from 'globals';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'srcdoc'];

export default [{
  files: ['page/*.js'],
  languageOptions: { globals: globals.browser },
  rules: {
    ...js.configs.recommended.rules,
    eqeqeq: 'error',
    'max-len': ['error', 120],
    'max-lines': ['error', 250],
    'no-eval': 'error',
    'no-var': 'error',
    'prefer-const': 'error',
    'no-restricted-properties': ['error', ...markup.map(property => ({ property, message: 'Item text must stay text: use h().' }))],
  },
}];
