import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

const GLOBALS = 'Array, BigInt, Boolean, Buffer, Error, JSON, Map, Math, Number, Object, RegExp, Set, String, Symbol';

/** In jest's sandbox each use of a global is a slow call into Node. A constant of the same name spares that. */
export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(`const { ${GLOBALS} } = globalThis;`, this.getVmContext());
  }

  handleTestEvent({ name }, state) {
    if (name !== 'setup') return;
    // `describe` takes no async function, and an import is async.
    this.global.inLastDescribe = async (declare) => {
      const outer = state.currentDescribeBlock;
      state.currentDescribeBlock = outer.children.at(-1);
      await declare();
      state.currentDescribeBlock = outer;
    };
  }
}
