process.env.CDK8S_CHECK_UPGRADE = 'false';

const typescript = {
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2023' } }] },

  roots: ['<rootDir>/test'],
};

module.exports = {
  testTimeout: 120_000,
  projects: [
    { ...typescript, displayName: 'unit', testMatch: ['**/*.test.ts'], testPathIgnorePatterns: ['/test/integration/'] },
    { ...typescript, displayName: 'integration', testMatch: ['**/test/integration/**/*.test.ts'] },
  ],
};
