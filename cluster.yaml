# A Ray cluster on AWS that grows to the job and shrinks after it: `ray up cluster.yaml`.
# Fill in what is marked CHANGE, and build the wheel first. docs/cluster.md has the steps.
cluster_name: annotator
auth_mode: token
max_workers: 24
upscaling_speed: 5.0
idle_timeout_minutes: 3

provider:
  type: aws
  region: eu-central-1
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

head_node_type: head

available_node_types:
  # Runs the driver, which reads the inputs. It offers no CPUs, so workers leave it alone,
  # and it is the one node that is not a spot instance.
  head:
    resources: {CPU: 0}
    node_config:
      InstanceType: m6i.xlarge
      <<: &every_node
        # CHANGE: an Ubuntu 24.04 image with NVIDIA drivers, in the region above.
        ImageId: ami-00000000000000000
        # CHANGE: a profile that may read and write the bucket, start instances, and pass its own role to
        # them (iam:PassRole).
        IamInstanceProfile: {Name: annotator-node}
        BlockDeviceMappings:
          - DeviceName: /dev/sda1
            Ebs: {VolumeSize: 150}
  cpu:
    min_workers: 0
    max_workers: 16
    resources: {CPU: 32}
    node_config:
      InstanceType: c6i.8xlarge
      InstanceMarketOptions: {MarketType: spot}
      <<: *every_node
  gpu:
    min_workers: 0
    max_workers: 8
    # One of the 16 cores is left to the encoder.
    resources: {CPU: 15, GPU: 1}
    node_config:
      InstanceType: g5.4xlarge
      InstanceMarketOptions: {MarketType: spot}
      <<: *every_node

file_mounts:
  ~/dist: dist
  ~/jobs: jobs

setup_commands:
  - sudo apt-get update && sudo apt-get install -y python3-venv
  - python3 -m venv ~/venv
  # The latest wheel, and the same libraries on a node that joins days after the head.
  - ~/venv/bin/pip install --constraint ~/dist/constraints.txt "$(ls ~/dist/*.whl | sort -V | tail -1)[torch]" "ray[default]" boto3
  - grep -q venv/bin ~/.bashrc || echo 'export PATH="$HOME/venv/bin:$PATH"' >> ~/.bashrc

head_start_ray_commands:
  - ray stop
  - ulimit -n 65536; RAY_worker_niceness=0 ray start --head --port=6379 --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; RAY_worker_niceness=0 ray start --address=$RAY_HEAD_IP:6379 --disable-usage-stats
