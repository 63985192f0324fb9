# What compose.yaml needs for NVIDIA's cards. It goes second: -f compose.yaml -f compose.cuda.yaml
services:
  serve:
    image: masktrack:cuda${CUDA:-13}
    build:
      target: cuda
      args:
        CUDA: ${CUDA:-13}
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu, compute, utility, video]
