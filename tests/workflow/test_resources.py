from geophys_core.stores.cache import StoreKind
from geophys_core.stores.plan import Need
from geophys_core.video.sampling import Sampling
from geophys_core.video.sources import Video
from geophys_core.workflow.resources import extract_size, job_resources
from geophys_core.workflow.settings import SlurmSettings

SITE = SlurmSettings(partition="gpus", cpu_partition="cpus")


def request(videos, *backbones, on_gpu=True):
    wishes = [(Sampling(), StoreKind(name, "weights", "direct", "12")) for name in backbones]
    needs = [Need(Video(f"{n}.mp4", str(n), 120, 24.0), wishes) for n in range(videos)]
    return job_resources("extract", extract_size(needs, on_gpu), SITE, attempt=1)


def test_time_follows_the_videos_and_memory_the_encoders():
    few, many = request(10, "dinov2"), request(1000, "dinov2")
    # 1,000 x 60 frames x 81 GFLOP at 10 TFLOP/s, and 120,000 frames decoded at 800 a second.
    assert (few["runtime"], many["runtime"]) == (10 + 1, 10 + 11)
    assert few["mem_mb"] == many["mem_mb"] < request(10, "dinov2", "dinov3")["mem_mb"]


def test_encoding_on_cpus_asks_for_more_time_and_no_gpu():
    gpu, cpu = request(100, "dinov2"), request(100, "dinov2", on_gpu=False)
    assert (gpu["gpu"], gpu["slurm_partition"]) == (1, "gpus")
    assert (cpu["gpu"], cpu["gres"], cpu["slurm_partition"]) == (None, None, "cpus")
    assert cpu["runtime"] > gpu["runtime"]
