import { converterData } from '../../data/converter.js';
import { ggufNames } from '../../data/gguf.js';
import { defineCheck } from '../../engine/check.js';
import { converted } from '../../expect/convert/converted.js';
import { pretokenizerHashes } from '../../expect/convert/hash.js';
import { PIECES_FILE } from '../../expect/convert/vocabulary.js';
import { isNewerThanData } from '../../expect/model-class.js';
import { tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { CONVERTER, convertCheck, onlyInNewer } from './facts.js';

export const pretokenizerInConverter = defineCheck({
  ...convertCheck,
  what: 'the pre-tokenizer for llama.cpp',
  needs: { converted, tokenizer, hashed: pretokenizerHashes },
  *run({ converted: { config, facts }, tokenizer: { files, settings, json }, hashed }) {
    const { candidates, rebuiltBy, isDoubtful } = hashed;
    const { hashes, newer } = converterData();
    const name = candidates.map((hash) => hashes[hash]).find(Boolean);
    // WordPiece, whose names are not in that list, is cut without one.
    if (name && (json?.kind === 'WordPiece' || ggufNames().preTokenizers.includes(name))) return;
    const problem = { subject: 'converter pre-tokenizer', at: { file: files[0]?.path ?? config.path } };
    if (name || candidates.some((hash) => newer.hashes.includes(hash))) {
      return yield { ...problem, ...onlyInNewer('support for this pre-tokenizer') };
    }
    const hasOtherRoute = json?.kind === 'SentencePiece' && facts.routes?.pieces !== 'hash';
    const spacing =
      rebuiltBy && settings.add_prefix_space ? 'set add_prefix_space as the source model has it, or ' : '';
    yield {
      ...problem,
      unproven: isDoubtful || isNewerThanData(config),
      message: `${hasOtherRoute ? `there is no ${PIECES_FILE}, and ` : ''}${CONVERTER} does not recognize the BPE pre-tokenizer (chkhsh ${candidates[0]?.slice(0, 12)}…${rebuiltBy ? `, as ${rebuiltBy} builds it` : ''})`,
      help: hasOtherRoute
        ? `copy ${PIECES_FILE} from the source model`
        : `${spacing}use the source model’s tokenizer unchanged, or add this one to the converter with convert_hf_to_gguf_update.py`,
    };
  },
});
