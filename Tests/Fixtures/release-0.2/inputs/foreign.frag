[numthreads(1, 1, 1)]
cbuffer Constants : register(b0) { float4 tint; };
float4 main(float4 p : SV_Position) : SV_Target { return tint; }
