// Metal's textures. Only the first level of a 2D one can be read; the rest is declared, so that shaders compile.
#pragma once
#include "functions.h"

namespace metal {

enum class filter { nearest, linear };
enum class address { clamp_to_edge, repeat, mirrored_repeat };

struct sampler {
    metal::filter filtering;
    metal::address addressing = address::clamp_to_edge;
    constexpr sampler(metal::filter filtering) : filtering(filtering) {}
};

struct level { explicit level(float) {} };
struct bias { explicit bias(float) {} };
struct gradient2d { gradient2d(float2, float2) {} };
struct gradient3d { gradient3d(float3, float3) {} };
struct gradientcube { gradientcube(float3, float3) {} };

/// Its first row is at v = 0.
template <typename T> struct texture2d {
    const float *texels = nullptr;
    int width = 0, height = 0;

    uint get_width(uint = 0) const { return width; }
    uint get_height(uint = 0) const { return height; }
    uint get_num_mip_levels() const { return 1; }
    vec<T, 4> read(uint2 texel, uint = 0) const {
        return vec<T, 4>(texel.x < uint(width) && texel.y < uint(height) ? at(int2(texel), address::repeat) : float4(0));
    }

    vec<T, 4> sample(sampler s, float2 uv, int2 offset = 0) const {
        float2 place = clamp(uv * float2(width, height) + float2(offset), -1e9, 1e9);
        if (s.filtering == filter::nearest) return vec<T, 4>(at(int2(floor(place)), s.addressing));
        float2 corner = floor(place - 0.5), share = place - 0.5 - corner;
        auto tap = [&](int x, int y) { return at(int2(corner) + int2(x, y), s.addressing); };
        return vec<T, 4>(mix(mix(tap(0, 0), tap(1, 0), share.x), mix(tap(0, 1), tap(1, 1), share.x), share.y));
    }
    vec<T, 4> sample(sampler s, float2 uv, level, int2 offset = 0) const { return sample(s, uv, offset); }
    vec<T, 4> sample(sampler s, float2 uv, bias, int2 offset = 0) const { return sample(s, uv, offset); }
    vec<T, 4> sample(sampler s, float2 uv, gradient2d, int2 offset = 0) const { return sample(s, uv, offset); }

  private:
    static int wrap(int i, int size, address mode) {
        if (mode == address::clamp_to_edge) return clamp(i, 0, size - 1);
        int period = mode == address::repeat ? size : 2 * size;
        i = (i % period + period) % period;
        return i < size ? i : period - 1 - i;
    }

    float4 at(int2 texel, address mode) const {
        const float *c = texels + 4 * (wrap(texel.y, height, mode) * width + wrap(texel.x, width, mode));
        return {c[0], c[1], c[2], c[3]};
    }
};

#define DECLARED_TEXTURE(name, gradient) \
    template <typename T> struct name { \
        uint get_width(uint = 0) const, get_height(uint = 0) const, get_depth(uint = 0) const; \
        vec<T, 4> read(uint3, uint = 0) const; \
        vec<T, 4> sample(sampler, float3) const, sample(sampler, float3, level) const; \
        vec<T, 4> sample(sampler, float3, bias) const, sample(sampler, float3, gradient) const; \
    };
DECLARED_TEXTURE(texturecube, gradientcube)
DECLARED_TEXTURE(texture3d, gradient3d)

template <typename T, size_t N> struct array {
    T elements[N];
    const T &operator[](size_t i) const { return elements[i]; }
};

}  // namespace metal
