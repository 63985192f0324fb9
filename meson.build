# A distribution's GStreamer looks for plugins under /usr, and not under Meson's usual /usr/local.
project(
  'masktrack',
  'c',
  version: run_command('scripts/version', check: true).stdout().strip(),
  license: 'Apache-2.0',
  meson_version: '>= 1.0',
  default_options: ['prefix=/usr'],
)

fs = import('fs')
go = find_program('scripts/go')
go_build = [find_program('scripts/go-build'), go]
go_module = files('go.mod', 'go.sum')
root = meson.project_source_root()
trimpath = get_option('trimpath') ? ['-trimpath'] : []

# ONNX Runtime is loaded when the engine starts: from a link in the build folder, or else from where it is installed.
runtime_name = 'libonnxruntime.so.1'
runtime_install_dir = get_option('prefix') / get_option('libdir') / 'masktrack'
ldflags = '-X "masktrack/engine/internal/ort.installDir=@0@"'.format(runtime_install_dir)
ldflags += get_option('strip') ? ' -s' : ''
test_environment = environment({'GST_PLUGIN_PATH': meson.project_build_root()})

if get_option('onnxruntime') != ''
  runtime_dir = root / get_option('onnxruntime')
  if not fs.is_file(runtime_dir / runtime_name)
    error(runtime_dir, 'has no', runtime_name + ': run scripts/setup --runtime-only, or set -Donnxruntime')
  endif
  custom_target(
    output: runtime_name,
    command: ['ln', '-sfn', runtime_dir / runtime_name, '@OUTPUT@'],
    build_by_default: true,
  )
  install_subdir(runtime_dir, install_dir: runtime_install_dir, strip_directory: true, exclude_files: 'requirements.txt')
  test_environment.set('MASKTRACK_ONNXRUNTIME', runtime_dir)
endif

tags = get_option('plugin') ? [] : ['-tags', 'nogstreamer']

targets = []
tested = ['./cmd/...', './engine/...', './overlay/...']

if get_option('plugin')
  # cgo asks pkg-config for these itself. Asking here too gives a plain error, before the long compile.
  foreach name : [
    'gstreamer-1.0', 'gstreamer-app-1.0', 'gstreamer-base-1.0', 'gstreamer-rtp-1.0', 'gstreamer-rtsp-server-1.0',
    'gstreamer-video-1.0',
  ]
    dependency(name, version: '>= 1.22')
  endforeach

  plugindir = get_option('plugindir')
  exports = root / 'scripts/plugin-exports.map'
  targets += custom_target(
    output: 'libgstmasktrack.so',
    depfile: 'libgstmasktrack.d',
    depend_files: [go_module, exports],
    command: [
      go_build, './plugin', '@OUTPUT@', '@DEPFILE@', '-buildmode=c-shared', trimpath,
      '-ldflags', ldflags + ' -extldflags "\'-Wl,--version-script=@0@\'"'.format(exports),
    ],
    console: true,
    install: true,
    install_dir: plugindir != '' ? plugindir : get_option('libdir') / 'gstreamer-1.0',
  )
  configure_file(
    input: 'packaging/masktrack.service.in',
    output: 'masktrack.service',
    configuration: {'bindir': get_option('prefix') / get_option('bindir')},
    install_dir: 'lib/systemd/system',
  )
  tested = ['./...']
endif

# A position-independent executable shares its compiled packages with the plugin, which halves a first build. The plugin
# must come first, or else Go runs cgo again for the headers that only a library has.
targets += custom_target(
  output: 'masktrack',
  depfile: 'masktrack.d',
  depend_files: go_module,
  depends: targets,
  command: [go_build, './cmd/masktrack', '@OUTPUT@', '@DEPFILE@', '-buildmode=pie', trimpath, tags, '-ldflags', ldflags],
  console: true,
  install: true,
  install_dir: get_option('bindir'),
)

test(
  'go',
  go,
  args: ['test', '-buildmode=pie', tags, '-p', '1', '-count=1', '-timeout', '20m', tested],
  depends: targets,
  env: test_environment,
  workdir: root,
  timeout: 0,
  verbose: true,
)
