/*{"INPUTS": [{"NAME": "inputImage", "TYPE": "image"}, {"NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0.6, 0.2, 1]}]}*/
void main() { gl_FragColor = tint * IMG_NORM_PIXEL(inputImage, isf_FragNormCoord.yx + 0.1 * TIME); }
