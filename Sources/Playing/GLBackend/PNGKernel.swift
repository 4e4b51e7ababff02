/// A compute shader that filters an image as PNG does, and deflates it to a zlib stream (RFC 1950 and 1951).
///
/// It codes as `QuickDeflate` does: bytes by one Huffman table, and matches only of the 8-byte words that repeat those
/// 24 bytes before. One invocation takes one word. Its steps share a program, since each program delays a first frame.
enum PNGKernel {
    /// In the order that they run.
    enum Step: Int, CaseIterable {
        /// A group for each row chooses its filter, and looks for pixels that are not opaque.
        case chooseFilters
        case filter
        /// Counts symbols, and sums the checksum.
        case count
        /// One group makes the Huffman codes.
        case makeCodes
        /// Each group finds how many bits it will write.
        case measure
        /// One group sums those into offsets, and writes the stream's two ends.
        case place
        case emit
        /// Moves the stream to the host's memory, and leaves everything cleared for the next image.
        case deliver
    }

    static let groupSize = 256
    static let groupBytes = 8 * groupSize
    static let longestCode = 14
    /// The words of `State` before its array, with some to spare.
    static let stateWords = 1024

    static let source = """
        layout(local_size_x = \(groupSize)) in;
        layout(location = 0) uniform int stage;
        layout(binding = 0) uniform sampler2D image;
        const uint groupSize = \(groupSize)u, longestCode = \(longestCode)u, symbols = 285u, endOfBlock = 256u;
        const uint fixedHeaderBits = 90u, headerBits = fixedHeaderBits + 4u * (symbols + 10u), adlerBase = 65521u;
        layout(std430, binding = 0) buffer State {
            uint isTranslucent, adlerLow, adlerHigh, streamBytes, channelsStored;
            uint counts[symbols];
            // A code's bits are above its length, which takes the low byte.
            uint codes[symbols];
            // The filter of each row, then the bit offset of each group.
            uint table[];
        };
        layout(std430, binding = 1) buffer Filtered { uvec2 words[]; };
        layout(std430, binding = 2) buffer Stream { uint stream[]; };
        layout(std430, binding = 3) writeonly buffer Delivery { uint deliveredBytes, deliveredChannels, delivered[]; };

        shared uint scratch[2048], repeats[groupSize / 32u];
        uint lane = gl_LocalInvocationID.x, group = gl_WorkGroupID.x, id = gl_GlobalInvocationID.x;
        uvec2 size;
        uint channels, total;

        \(filtering)
        \(symbols)
        \(huffman)
        \(writing)

        void main() {
            size = uvec2(textureSize(image, 0));
            channels = stage == \(Step.chooseFilters.rawValue) || stage == \(Step.deliver.rawValue) ? 0u : 3u + isTranslucent;
            total = (channels * size.x + 1u) * size.y;
            for (uint i = lane; i < 2048u; i += groupSize) scratch[i] = 0u;
            if (lane < groupSize / 32u) repeats[lane] = 0u;
            barrier();
            if (stage == \(Step.chooseFilters.rawValue)) chooseFilter();
            else if (stage == \(Step.filter.rawValue)) filterWord();
            else if (stage == \(Step.makeCodes.rawValue)) makeCodes();
            else if (stage == \(Step.place.rawValue)) place();
            else if (stage == \(Step.deliver.rawValue)) deliver();
            else if (8u * groupSize * group < total) {
                Word word = readWord();
                if (stage == \(Step.count.rawValue)) count(word);
                else emit(word, stage == \(Step.emit.rawValue));
            }
        }
        """

    private static let filtering = """
        const uint sub = 1u, up = 2u, paeth = 4u;

        // From the top left, and zero outside.
        ivec4 pixel(int x, int y) {
            if (x < 0 || y < 0) return ivec4(0);
            return ivec4(roundEven(255.0 * clamp(texelFetch(image, ivec2(x, int(size.y) - 1 - y), 0), 0.0, 1.0)));
        }

        ivec4 residual(int x, int y, uint kind) {
            ivec4 here = pixel(x, y);
            if (kind != paeth) return (here - (kind == sub ? pixel(x - 1, y) : pixel(x, y - 1))) & 255;
            ivec4 a = pixel(x - 1, y), b = pixel(x, y - 1), c = pixel(x - 1, y - 1);
            ivec4 fromA = abs(b - c), fromB = abs(a - c), fromC = abs(a + b - 2 * c);
            ivec4 guess = mix(mix(c, b, lessThanEqual(fromB, fromC)), a, lessThanEqual(fromA, min(fromB, fromC)));
            return (here - guess) & 255;
        }

        void chooseFilter() {
            const uint kinds[3] = uint[](up, sub, paeth);
            uvec3 costs = uvec3(0u);
            int leastAlpha = 255;
            for (int x = int(lane); x < int(size.x); x += int(groupSize)) {
                leastAlpha = min(leastAlpha, pixel(x, int(group)).a);
                for (int k = 0; k < 3; k++) {
                    ivec4 r = residual(x, int(group), kinds[k]);
                    // A byte's code grows about as the logarithm of its distance from zero.
                    ivec4 bits = findMSB(min(r, 256 - r)) + 1;
                    costs[k] += uint(bits.r + bits.g + bits.b + bits.a);
                }
            }
            for (int k = 0; k < 3; k++) atomicAdd(scratch[k], costs[k]);
            if (leastAlpha < 255) atomicOr(scratch[3], 1u);
            barrier();
            if (lane != 0u) return;
            uint least = min(scratch[0], min(scratch[1], scratch[2]));
            table[group] = scratch[0] == least ? up : scratch[1] == least ? sub : paeth;
            if (scratch[3] != 0u) atomicOr(isTranslucent, 1u);
        }

        void filterWord() {
            if (8u * id >= total) return;
            uint rowBytes = channels * size.x + 1u, y = 8u * id / rowBytes, at = 8u * id % rowBytes;
            uvec2 word = uvec2(0u);
            ivec4 filtered = ivec4(0);
            for (uint i = 0u; i < 8u && y < size.y; i++) {
                uint value = table[y];
                if (at > 0u) {
                    uint channel = (at - 1u) % channels;
                    if (i == 0u || channel == 0u) filtered = residual(int((at - 1u) / channels), int(y), value);
                    value = uint(filtered[channel]);
                }
                word[i / 4u] |= value << 8u * (i % 4u);
                at = (at + 1u) % rowBytes;
                if (at == 0u) y++;
            }
            words[id] = word;
        }
        """

    private static let symbols = """
        // Of its `bytes`, `literals` are coded one by one. A match of `matched` bytes may start here instead.
        struct Word { uvec2 value; uint bytes, literals, matched; };

        uint byteOf(Word word, uint i) { return word.value[i / 4u] >> 8u * (i % 4u) & 255u; }

        // How many words in a row repeat, from this lane up or down to the end of the group.
        uint repeatsFrom(int first, int direction) {
            int at = first;
            while (at >= 0 && at < int(groupSize)) {
                uint breaks = direction > 0 ? ~repeats[at / 32] >> at % 32 : bitfieldReverse(~repeats[at / 32]) >> 31 - at % 32;
                if (breaks != 0u) return uint(abs(at - first) + findLSB(breaks));
                at = direction > 0 ? (at | 31) + 1 : (at & ~31) - 1;
            }
            return uint(abs(at - first));
        }

        Word readWord() {
            Word word = Word(uvec2(0u), uint(clamp(int(total) - int(8u * id), 0, 8)), 0u, 0u);
            if (word.bytes > 0u) word.value = words[id];
            bool isRepeat = word.bytes == 8u && id >= 3u && word.value == words[id - 3u];
            if (isRepeat) atomicOr(repeats[lane / 32u], 1u << lane % 32u);
            barrier();
            if (!isRepeat) word.literals = word.bytes;
            else if (repeatsFrom(int(lane) - 1, -1) % 32u == 0u) word.matched = 8u * min(repeatsFrom(int(lane), 1), 32u);
            return word;
        }

        uint extraBits(uint matched) { return uint(max(findMSB(matched - 3u) - 2, 0)); }
        uint matchSymbol(uint matched) { return 257u + 4u * extraBits(matched) + (matched - 3u >> extraBits(matched)); }

        void count(Word word) {
            uint low = 0u, high = 0u;
            for (uint i = 0u; i < word.bytes; i++) {
                low += byteOf(word, i);
                high += byteOf(word, i) * ((total - 8u * id - i) % adlerBase);
            }
            for (uint i = 0u; i < word.literals; i++) atomicAdd(scratch[byteOf(word, i)], 1u);
            if (word.matched > 0u) atomicAdd(scratch[matchSymbol(word.matched)], 1u);
            atomicAdd(scratch[symbols], low);
            atomicAdd(scratch[symbols + 1u], high % adlerBase);
            barrier();
            for (uint s = lane; s < symbols; s += groupSize) if (scratch[s] > 0u) atomicAdd(counts[s], scratch[s]);
            if (lane != 0u) return;
            atomicAdd(adlerLow, scratch[symbols] % adlerBase);
            atomicAdd(adlerHigh, scratch[symbols + 1u] % adlerBase);
        }
        """

    private static let huffman = """
        void makeCodes() {
            // Where in `scratch` each list is. The nodes are the leaves in order of weight, then the joined ones.
            const uint weights = 0u, parents = 2u * symbols, ranks = 4u * symbols, lengths = 5u * symbols;
            const uint root = 2u * symbols - 2u, sum = 6u * symbols, longest = sum + 1u;
            for (uint s = lane; s < symbols; s += groupSize) {
                scratch[lengths + s] = counts[s];
                atomicAdd(scratch[sum], counts[s]);
            }
            barrier();
            for (uint s = lane; s < symbols; s += groupSize) {
                uint rank = 0u, own = scratch[lengths + s];
                for (uint t = 0u; t < symbols; t++) rank += uint(scratch[lengths + t] < own + uint(t < s));
                scratch[ranks + s] = rank;
            }
            // Making the rarest symbols less rare shortens their codes.
            for (uint least = max(scratch[sum] >> longestCode, 1u); ; least *= 2u) {
                barrier();
                for (uint s = lane; s < symbols; s += groupSize) scratch[weights + scratch[ranks + s]] = max(counts[s], least);
                barrier();
                if (lane == 0u) {
                    scratch[longest] = 0u;
                    uint leaf = 0u, joined = symbols;
                    for (uint node = symbols; node <= root; node++) {
                        uint weight = 0u;
                        for (int side = 0; side < 2; side++) {
                            bool takesLeaf = leaf < symbols && (joined == node || scratch[weights + leaf] <= scratch[weights + joined]);
                            uint child = takesLeaf ? leaf++ : joined++;
                            scratch[parents + child] = node;
                            weight += scratch[weights + child];
                        }
                        scratch[weights + node] = weight;
                    }
                }
                barrier();
                for (uint s = lane; s < symbols; s += groupSize) {
                    uint depth = 0u;
                    for (uint node = scratch[ranks + s]; node != root; node = scratch[parents + node]) depth++;
                    scratch[lengths + s] = depth;
                    atomicMax(scratch[longest], depth);
                }
                barrier();
                if (scratch[longest] <= longestCode) break;
            }
            // A canonical code is the share of all codes that comes before it, by length and then by symbol.
            for (uint s = lane; s < symbols; s += groupSize) {
                uint own = scratch[lengths + s], before = 0u;
                for (uint t = 0u; t < symbols; t++) {
                    if (scratch[lengths + t] < own + uint(t < s)) before += 1u << 32u - scratch[lengths + t];
                }
                codes[s] = bitfieldReverse(before) << 8u | own;
            }
        }
        """

    private static let writing = """
        // The sum over the lanes before this one. The sum over all is left in scratch[2047].
        uint sumBefore(uint value) {
            const uint sums = 2048u - groupSize;
            uint sum = value;
            for (uint reach = 1u; reach <= groupSize; reach *= 2u) {
                scratch[sums + lane] = sum;
                barrier();
                if (lane >= reach) sum += scratch[sums + lane - reach];
                barrier();
            }
            return sum - value;
        }

        void put(inout uint at, uint value, uint bits) {
            atomicOr(stream[at / 32u], value << at % 32u);
            if (at % 32u + bits > 32u) atomicOr(stream[at / 32u + 1u], value >> 32u - at % 32u);
            at += bits;
        }

        void putInGroup(inout uint at, uint code) {
            uint value = code >> 8u, bits = code & 255u;
            atomicOr(scratch[at / 32u], value << at % 32u);
            if (at % 32u + bits > 32u) atomicOr(scratch[at / 32u + 1u], value >> 32u - at % 32u);
            at += bits;
        }

        uint joined(uint first, uint value, uint bits) { return (first | value << 8u + (first & 255u)) + bits; }

        void emit(Word word, bool writes) {
            uint match = 0u;
            if (word.matched > 0u) {
                uint extra = extraBits(word.matched);
                match = joined(codes[matchSymbol(word.matched)], word.matched - 3u & (1u << extra) - 1u, extra);
                // The one distance symbol has the code 0, and its three extra bits make 17 + 7.
                match = joined(match, 14u, 4u);
            }
            uint bits = match & 255u;
            for (uint i = 0u; i < word.literals; i++) bits += codes[byteOf(word, i)] & 255u;
            uint at = sumBefore(bits), groupBits = scratch[2047];
            if (!writes) {
                if (lane == 0u) table[size.y + group] = groupBits;
                return;
            }
            uint start = table[size.y + group];
            at += start % 32u;
            if (word.matched > 0u) putInGroup(at, match);
            for (uint i = 0u; i < word.literals; i++) putInGroup(at, codes[byteOf(word, i)]);
            barrier();
            for (uint i = lane; 32u * i < start % 32u + groupBits; i += groupSize) atomicOr(stream[start / 32u + i], scratch[i]);
        }

        void place() {
            uint groups = (total + 8u * groupSize - 1u) / (8u * groupSize), each = (groups + groupSize - 1u) / groupSize;
            uint first = size.y + lane * each, end = size.y + min((lane + 1u) * each, groups), bits = 0u;
            for (uint g = first; g < end; g++) bits += table[g];
            uint at = headerBits + sumBefore(bits);
            for (uint g = first; g < end; g++) {
                uint own = table[g];
                table[g] = at;
                at += own;
            }
            // Each code's length is simply written in four bits. Of ten distance symbols, the last two have codes.
            for (uint s = lane; s < symbols + 10u; s += groupSize) {
                at = fixedHeaderBits + 4u * s;
                put(at, bitfieldReverse(s < symbols ? codes[s] & 255u : uint(s >= symbols + 8u)) >> 28u, 4u);
            }
            if (lane != 0u) return;
            at = 0u;
            put(at, 0x0178u, 16u);
            // One final block, with its own tables.
            put(at, 5u, 3u);
            put(at, symbols - 257u, 5u);
            put(at, 10u - 1u, 5u);
            put(at, 19u - 4u, 4u);
            for (int i = 0; i < 19; i++) put(at, i < 3 ? 0u : 4u, 3u);
            at = headerBits + scratch[2047];
            put(at, codes[endOfBlock] >> 8u, codes[endOfBlock] & 255u);
            at = at + 7u & ~7u;
            uint adler = (adlerHigh % adlerBase + total) % adlerBase << 16u | (adlerLow + 1u) % adlerBase;
            for (int shift = 24; shift >= 0; shift -= 8) put(at, adler >> shift & 255u, 8u);
            streamBytes = at / 8u;
            channelsStored = channels;
        }

        void deliver() {
            for (uint i = id; 4u * i < streamBytes; i += gl_NumWorkGroups.x * groupSize) {
                delivered[i] = stream[i];
                stream[i] = 0u;
            }
            if (group != 0u) return;
            for (uint s = lane; s < symbols; s += groupSize) counts[s] = 0u;
            if (lane != 0u) return;
            deliveredBytes = streamBytes;
            deliveredChannels = channelsStored;
            isTranslucent = adlerLow = adlerHigh = 0u;
        }
        """
}
